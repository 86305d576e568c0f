"""Naive references and random cases for the neural-network ops; tests/test_nn*.py run them."""
