"""A run's typed records, arranged for reading. Tables, digest, figures and page all read this."""
