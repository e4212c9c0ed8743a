"""Train a summary head, with its encoder or on a frozen one."""
