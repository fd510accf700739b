"""The walk-forward model: select anew at each refit date, forecast, and judge the forecasts."""
