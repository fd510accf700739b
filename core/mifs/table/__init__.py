"""From bytes or a DataFrame to typed columns, and from those to features and a target."""
