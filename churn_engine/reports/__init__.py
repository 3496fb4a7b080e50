"""What a run says of each model. The stages write these types, and the tools read them without loading a model."""
