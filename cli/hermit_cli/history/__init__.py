"""Search of the transcripts that agent hosts keep on this machine. Nothing here uses the network."""
