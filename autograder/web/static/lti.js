document.getElementById("return-to-lms")?.submit();
document.getElementById("close-registration")?.addEventListener("click", () =>
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"),
);
// Moodle answers each login once. After that, the session leads in.
document.getElementById("open-window")?.addEventListener("click", (event) => setTimeout(() => (event.target.href = "/")));
