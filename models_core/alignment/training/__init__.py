"""Fits the judges' coefficients on threads with known answers. Linking never imports this."""
