"""For the tests of programs that use fairdice: a house, a site's tickets and a drand relay, all on loopback."""
