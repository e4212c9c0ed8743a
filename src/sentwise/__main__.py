"""`python -m sentwise`."""

from sentwise.cli import main

if __name__ == "__main__":
    main()
