from django.urls import path, re_path

from memsteward.compat.mem0 import adding, base, events, finding, memories, people

app_name = "mem0"

urlpatterns = [
    path("v1/ping/", people.Ping.as_view(), name="ping"),
    path("v3/memories/add/", adding.Add.as_view(), name="add"),
    path("v3/memories/search/", finding.Search.as_view(), name="search"),
    path("v3/memories/", finding.GetAll.as_view(), name="get_all"),
    path("v1/event/<str:id>/", events.Event.as_view(), name="event"),
    path("v1/memories/", people.DeleteAll.as_view(), name="delete_all"),
    re_path(r"^(?:v[12]/memories/search|v2/memories)/$", base.Outdated.as_view(), name="outdated"),
    path("v1/memories/<str:id>/history/", memories.History.as_view(), name="history"),
    path("v1/memories/<path:id>/", memories.OneMemory.as_view(), name="memory"),
    path("v1/batch/", memories.Batch.as_view(), name="batch"),
    path("v1/feedback/", memories.Rate.as_view(), name="feedback"),
    path("v1/entities/", people.Entities.as_view(), name="entities"),
    path("v2/entities/<str:type>/<path:name>/", people.OneEntity.as_view(), name="entity"),
    re_path("", base.Unsupported.as_view(), name="unsupported"),
]
