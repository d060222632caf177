"""Writes the files of a registry for every package manager.

Usage: publish.py FOLDER FILES_URL MODULES NAME...

Each package says `hello`. The indexes name their downloads below FILES_URL. Those for npm and
Python have MODULES more files of 4 KB.
"""

import base64
import gzip
import hashlib
import io
import json
import sys
import tarfile
import zipfile
from pathlib import Path

folder, files_url, modules, *names = sys.argv[1:]


def write(path: str, content: bytes | str) -> None:
    file = Path(folder, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def write_page(path: str, page: str) -> None:
    write(path, page)
    write(f"{path}.gzip", gzip.compress(page.encode()))


def tarball(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def zipped(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def more_modules(top: str, ending: str) -> dict[str, str]:
    def code(path: str) -> str:
        digests = (hashlib.sha1(f"{path}{line}".encode()).hexdigest() for line in range(80))
        return "".join(f"v{line} = '{digest}'\n" for line, digest in enumerate(digests))

    paths = (f"{top}/part{number // 8}/module{number}.{ending}" for number in range(int(modules)))
    return {path: code(path) for path in paths}


def npm(name: str) -> None:
    manifest = {"name": name, "version": "1.0.0"}
    code = "module.exports = 'hello'"
    files = {"package/package.json": json.dumps(manifest), "package/index.js": code}
    package = tarball(files | more_modules(f"package/{name}", "js"))
    path = f"tarballs/{name}/-/{name}-1.0.0.tgz"
    write(path, package)
    digest = base64.b64encode(hashlib.sha512(package).digest()).decode()
    dist = {"tarball": f"{files_url}/{path}", "integrity": f"sha512-{digest}"}
    version = {**manifest, "dist": dist, "homepage": "https://author.test/a.tgz"}
    page = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    write_page(f"{name}.json", json.dumps(page))


def python(name: str) -> None:
    info = f"{name}-1.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
    files = {
        f"{name}.py": "word = 'hello'",
        f"{info}/METADATA": metadata,
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
        **more_modules(f"{name}_parts", "py"),
    }
    wheel, file = zipped(files), f"{name}-1-py3-none-any.whl"
    write(f"wheels/{file}", wheel)
    write(f"wheels/{file}.metadata", metadata)
    link = f"{files_url}/wheels/{file}#sha256={hashlib.sha256(wheel).hexdigest()}"
    write_page(
        f"simple/{name}/index.html", f'<a data-core-metadata="true" href="{link}">{file}</a>'
    )


def cargo(name: str) -> None:
    manifest = f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n'
    code = 'pub const WORD: &str = "hello";'
    crate = tarball({f"{name}-1.0.0/Cargo.toml": manifest, f"{name}-1.0.0/src/lib.rs": code})
    write(f"crates/{name}/1.0.0/download", crate)
    checksum = hashlib.sha256(crate).hexdigest()
    entry = {"name": name, "vers": "1.0.0", "deps": [], "cksum": checksum, "features": {}}
    write(f"{name[:2]}/{name[2:4]}/{name}", json.dumps(entry))


def go(name: str) -> None:
    module = f"example.test/{name}"
    manifest, code = f"module {module}\n", f'package {name}\nconst Word = "hello"\n'
    write(f"{module}/@v/list", "v1.0.0\n")
    write(f"{module}/@v/v1.0.0.info", '{"Version": "v1.0.0"}')
    write(f"{module}/@v/v1.0.0.mod", manifest)
    write(f"{module}/@v/v1.0.0.zip.redirect", f"{files_url}/blobs/{name}.zip?signature=1")
    root = f"{module}@v1.0.0"
    write(f"blobs/{name}.zip", zipped({f"{root}/go.mod": manifest, f"{root}/word.go": code}))


def maven(name: str) -> None:
    pom = (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>"
        f"<artifactId>{name}</artifactId><version>1</version><name>hello</name></project>"
    )
    for ending, content in [("pom", pom.encode()), ("jar", zipped({"word": "hello"}))]:
        write(f"test/{name}/1/{name}-1.{ending}", content)
        write(f"test/{name}/1/{name}-1.{ending}.sha1", hashlib.sha1(content).hexdigest())


is_private = "private" in files_url
write("config.json", json.dumps({"dl": f"{files_url}/crates", "auth-required": is_private}))
for name in names:
    for publish in [npm, python, cargo, go, maven]:
        publish(name)
