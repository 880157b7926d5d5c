"""Following one log over the network. `Follower` joins the parts, each of which has one job."""
