"""cargo as a harness whose units are a workspace's members, and the tools that only Rust has."""
