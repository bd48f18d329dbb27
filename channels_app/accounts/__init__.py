"""Who is here: users, workspaces, members and how they sign in."""
