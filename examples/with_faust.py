"""A stock Faust app: BROKER=kafka://HOST:PORT python examples/with_faust.py worker"""

import os
import sys

import faust

# Faust's web server listens on every address, so it stays off.
app = faust.App("mentions-log", broker=os.environ["BROKER"], web_enabled=False)
mentions = app.topic(os.environ.get("TOPIC", "newsvane.mentions"), key_type=bytes, value_serializer="json")


@app.agent(mentions)
async def log(stream):
    async for mention in stream:
        company = mention["company"]
        # Faust turns sys.stdout into its log.
        print(company["name"], company["label"], repr(mention["title"]), file=sys.__stdout__, flush=True)


if __name__ == "__main__":
    app.main()
