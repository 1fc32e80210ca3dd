"""Role schemes: the fixed ones, those made of features or rules, and their comparison."""
