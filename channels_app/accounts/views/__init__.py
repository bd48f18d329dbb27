"""The pages: getting in, inviting, the workspace's people, and one's own account."""
