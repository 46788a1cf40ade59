"""Exit reachability: which labelled exit can, or cannot, be reached from START?"""
