"""Opens files that nobody vouches for, in a process of its own with limits. It knows no Django."""
