"""The LSTM, the linear models and the controls."""
