"""Which rules deserve an analyst's attention. docs/methods.md gives the recipe."""
