"""Progress records on disk: where they are kept, how they are spelled, and how they are updated."""
