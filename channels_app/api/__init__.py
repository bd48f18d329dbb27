"""What every REST endpoint shares: authentication, paging and errors."""
