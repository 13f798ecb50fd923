"""`advise`: which cleaning suits some labelled texts, found in memory and with no study."""
