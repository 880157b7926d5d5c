"""fairdice beside other game servers, under one load client. `make bench` installs them."""
