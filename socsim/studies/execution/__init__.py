"""The one executor of all studies: in this process, in local processes, or on a Dask cluster."""
