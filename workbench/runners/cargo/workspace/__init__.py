"""What a workspace is and which toolchain builds it. Nothing here runs the folder's code."""
