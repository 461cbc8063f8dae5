"""`workbench hook`: serving the events of the hosts in hosts/."""
