"""The Planning tab."""
