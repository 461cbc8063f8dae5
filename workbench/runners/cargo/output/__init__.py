"""Reading what cargo, rustc and test binaries print."""
