"""The HTTP API and its page. `sentwise serve` starts them, and docs/server.md describes them."""

from sentwise.extras import require

require("serve", "fastapi", "prometheus_client", "uvicorn")
