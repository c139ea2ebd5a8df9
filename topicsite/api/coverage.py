from ninja import Router

router = Router(tags=["Topics and stories"])
