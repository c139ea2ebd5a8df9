"""Topics as communities in a network of words (Dancoisne, de Oliveira and Láinez 2014)."""
