"""Code that runs with Django set up on the database under test: see `Product.inside`."""
