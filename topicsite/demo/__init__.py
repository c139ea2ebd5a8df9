"""A fictional, model-written newsroom to try the product on."""
