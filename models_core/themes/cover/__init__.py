"""The semantic cover of Venkatesaramani, Downey, Malin and Vorobeychik (2019)."""
