// The files in a drop or a picker, as [relative path, file] pairs.

const isShown = (name) => !name.startsWith(".") && name !== "node_modules";
const promised = (call) => new Promise((resolve, reject) => call(resolve, reject));

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await promised(entry.file.bind(entry))]];
  const [reader, files] = [entry.createReader(), []];
  // A folder is read in batches, of which the last is empty.
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length; )
    for (const child of batch) if (isShown(child.name)) files.push(...(await filesUnder(child)));
  return files;
}

export const pickedFiles = (files) =>
  [...files]
    .map((file) => [file.webkitRelativePath || file.name, file])
    .filter(([path]) => path.split("/").slice(1).every(isShown));

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return pickedFiles(transfer.files);
  return (await Promise.all(entries.map(filesUnder))).flat();
}
