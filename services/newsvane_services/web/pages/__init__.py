"""The dashboard's pages. They only read: their forms send changes to the API."""

from fastapi import APIRouter

from newsvane_services.web.pages import company, news, session, upkeep

router = APIRouter()
for module in (news, company, upkeep, session):
    router.include_router(module.router)
