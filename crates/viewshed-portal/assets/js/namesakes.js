// Warns before a group, department or role is given a name that another has.

import { everyItem } from "./api.js";
import { askFirst } from "./forms.js";
import { fold, t } from "./strings.js";

askFirst(async (form, edited) => {
  const noun = form.querySelector("[data-namesakes]")?.getAttribute("data-namesakes");
  const typed = edited
    .find(({ name }) => name === "name")
    ?.now()
    .value.trim();
  if (!noun || !typed) return;
  const others = await everyItem(`/v1/${noun}s`, { q: typed });
  const namesake = others.find(
    ({ id, name }) => fold(name.trim()) === fold(typed) && !form.dataset.api?.endsWith(`/${id}`),
  );
  if (!namesake) return;
  const title = t(`namesake-${noun}`, { name: namesake.name });
  return { title, detail: t("namesake-detail"), action: t("namesake-action"), danger: false };
});
