"""Bad news for one company, with newsvane's own client: python examples/subscribe.py ASML"""

import sys

from newsvane import subscribe

for mention in subscribe("mentions", group="bad-news", company=sys.argv[1], label="negative"):
    print(f"{mention.company.score:+.2f} {mention.company.risk}: {mention.title!r}", flush=True)
