"""The pages: getting in, the workspace's people, and one's own account."""
