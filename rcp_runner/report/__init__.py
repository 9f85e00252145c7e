"""Results shown to people: tables to take away, and the HTML report."""
