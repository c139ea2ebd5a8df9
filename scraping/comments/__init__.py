"""Comments, by one small adapter for each platform. The contract is in `platform`."""
