// Adds progress bars and live updates to the staff pages, which also work without this script.
const JOB_POLL_MILLISECONDS = 400;
const EVALUATION_POLL_MILLISECONDS = 1000;

// Uploads a file as soon as it is chosen or dropped, and shows how far it has come.
function enhanceUpload(form) {
  const progressBar = form.querySelector("progress");
  const status = form.querySelector("[role=status]");
  let isUploading = false;

  function showFailure(message) {
    isUploading = false;
    progressBar.hidden = true;
    status.className = "failed";
    status.textContent = message;
    form.reset();
  }

  // Goes to the login page if the login has expired, and returns whether it did.
  async function leaveIfLoggedOut() {
    const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (response?.redirected) location.assign(response.url);
    return Boolean(response?.redirected);
  }

  async function upload(file) {
    if (isUploading || !file) return;
    if (file.size > Number(form.dataset.limit)) return showFailure(form.dataset.tooLarge);
    isUploading = true;
    progressBar.hidden = false;
    status.className = "";
    status.textContent = `Uploading ${file.name}`;
    // The login is checked first, so that a large file is not sent in vain.
    if (await leaveIfLoggedOut()) return;
    // The form's own fields include its one-time token, so sending the file again makes no second upload.
    const body = new FormData(form);
    body.set("file", file);
    // fetch() cannot report an upload's progress.
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
    request.upload.onprogress = ({ loaded, total }) => (progressBar.value = loaded / total);
    request.onerror = () => showFailure("The upload broke off. Please try again.");
    request.onload = () => {
      // The server names the next page, which is the upload's, the login, or this one with an error.
      if (request.status === 204) return location.assign(request.getResponseHeader("Location"));
      // A refusal by a quota is a sentence that says what to do.
      const isSentence = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      if (isSentence && [403, 429].includes(request.status)) return showFailure(request.responseText);
      // A new login in another tab has changed the CSRF secret, so this page's token is refused.
      if (request.status === 403) return showFailure("This page is from an earlier login. Reload it, and try again.");
      if (request.status === 413) return showFailure("The file is too large for the server, or for a proxy in front of it.");
      showFailure(`The server answered ${request.status}. Please try again.`);
    };
    request.send(body);
  }

  form.elements.file.addEventListener("change", (event) => upload(event.target.files[0]));
  // The whole page takes a drop, because the browser would open a file that just missed the form.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const { files, items } = event.dataTransfer;
    const isFolder = items[0]?.webkitGetAsEntry()?.isDirectory;
    if (files.length > 1 || isFolder) showFailure("Pack a folder or several files as one .zip first.");
    else upload(files[0]);
  });
  // The Back button would restore the page as it was left, in the middle of an upload.
  addEventListener("pageshow", (event) => {
    if (event.persisted) location.reload();
  });
}

function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

// Returns the response, or null if the network or the server failed and it is worth asking again.
async function poll(url) {
  const response = await fetch(url).catch(() => null);
  return response && response.status < 500 ? response : null;
}

// Returns whether the server answered with an error, or redirected to the login page.
// Callers then reload, which shows the reader what happened.
function wasRefused(response) {
  return !response.ok || response.redirected;
}

// Shows a job's progress, and reloads the page when the job has finished.
async function followJob(panel) {
  const progressBar = panel.querySelector("progress");
  while (true) {
    await sleep(JOB_POLL_MILLISECONDS);
    const response = await poll(panel.dataset.progress);
    if (!response) continue;
    if (wasRefused(response)) return location.reload();
    const job = await response.json();
    if (job.finished) return location.reload();
    panel.querySelector("label").textContent = job.text;
    // A bar without a value shows that the amount of work is not known.
    if (job.total) progressBar.value = job.done / job.total;
    else progressBar.removeAttribute("value");
  }
}

// Replaces a section's content, and keeps the focus and the scroll positions inside it.
function replaceContent(section, html) {
  const focusedId = section.contains(document.activeElement) ? document.activeElement.id : "";
  const scrollPositions = [...section.querySelectorAll("[data-scrolls]")].map((box) => ({
    id: box.id,
    left: box.scrollLeft,
    top: box.scrollTop,
  }));
  section.innerHTML = html;
  for (const { id, left, top } of scrollPositions) document.getElementById(id)?.scrollTo(left, top);
  if (focusedId) document.getElementById(focusedId)?.focus({ preventScroll: true });
}

// Keeps an evaluation's page up to date. The server renders it, and leaves out [data-active] once it has ended.
async function followEvaluation(section) {
  while (section.querySelector("[data-active]")) {
    await sleep(EVALUATION_POLL_MILLISECONDS);
    const response = await poll(section.dataset.live + location.search);
    if (!response) continue;
    if (wasRefused(response)) return location.reload();
    const html = await response.text();
    // Replacing the content would lose a reason that is being typed, or text that is being selected.
    const isInUse = section.querySelector("input:focus") || !getSelection().isCollapsed;
    if (!isInUse) replaceContent(section, html);
  }
}

document.querySelectorAll("[data-live]").forEach(followEvaluation);
document.querySelectorAll("form#upload").forEach(enhanceUpload);
document.querySelectorAll("[data-progress]").forEach(followJob);
