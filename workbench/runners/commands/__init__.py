"""Finding the commands by which a project runs its own tests. Nothing here runs one."""
