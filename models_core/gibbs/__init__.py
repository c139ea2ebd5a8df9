"""What the collapsed Gibbs samplers share: compiling, drawing, word counts and threads."""
