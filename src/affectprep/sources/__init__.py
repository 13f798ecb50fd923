"""Where text comes from: records, fetching and readers."""
