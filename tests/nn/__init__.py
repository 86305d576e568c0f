"""Naive references and random cases for the neural-network ops. tests/records/nn.py makes records of them."""
