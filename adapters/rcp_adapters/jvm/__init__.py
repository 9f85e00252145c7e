"""What the adapters of Java engines share. Importing it loads neither JPype nor Java."""
