"""What can be measured about a comment and the sentences it may answer. Nothing here is learned."""
