"""What runs, scenarios and models look like in a notebook."""
