"""Hidden rolls: committed now and revealed later, in the journal format of tilttek/secret-rolls."""
