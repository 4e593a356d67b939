"""Serves the downloads of an evaluation's eval.json files, which hold the outcome of each test."""

import zipfile
from tempfile import TemporaryFile

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from leaderboard.web.staff.access import staff_page
from scoring.models import TaskEvaluation
from scoring.queries.eval_files import eval_file_chunks, eval_files
from scoring.queries.status import find_status, find_task_evaluation


@staff_page
def one_eval_file(request: HttpRequest, evaluation_id: int, task_id: str) -> HttpResponseBase:
    return eval_file_response(find_task_evaluation(evaluation_id, task_id))


def eval_file_response(task: TaskEvaluation) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=f"{task.task_id}.eval.json")
    return StreamingHttpResponse(
        eval_file_chunks(task), content_type="application/json", headers={"Content-Disposition": disposition}
    )


@staff_page
def all_eval_files(request: HttpRequest, evaluation_id: int) -> HttpResponseBase:
    """Returns a zip archive of every eval.json, in the folders in which `programbench info` expects them."""
    status = find_status(evaluation_id)
    folder_name = f"evaluation-{evaluation_id}"
    # The response closes this file once it has been sent.
    zip_file = TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115
    with zipfile.ZipFile(zip_file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, chunks in eval_files(status):
            with archive.open(f"{folder_name}/{path}", "w") as member:
                member.writelines(chunks)
    zip_file.seek(0)
    return FileResponse(zip_file, as_attachment=True, filename=f"{folder_name}.zip")
