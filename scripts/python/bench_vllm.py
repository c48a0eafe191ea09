"""The other end of `npm run bench -- replay vllm`. It needs vllm-lens.

python bench_vllm.py replay FOLDER WIDTH    serves the plugin's own encoding of random bf16 activations, and prints its port
python bench_vllm.py client URL LAYER FILE  prints how many seconds the plugin's client takes for a JSON list of prompts
"""

import functools
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from vllm_lens._helpers._serialize import serialize_activations
from vllm_lens.client import VLLMLensClient

AT_ONCE = 16


def replay(folder: str, width: str) -> None:
    @functools.cache
    def encode_reply(tokens: int) -> bytes:
        stream = torch.randn(1, tokens, int(width), generator=torch.Generator().manual_seed(0)).bfloat16()
        return json.dumps({"choices": [{"text": ""}], "activations": serialize_activations({"residual_stream": stream})}).encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def send(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            self.send(200, json.dumps({"data": [{"id": "replayed", "root": folder}]}).encode())

        def do_POST(self) -> None:
            prompt = json.loads(self.rfile.read(int(self.headers["content-length"])))["prompt"]
            self.send(*((404, b"{}") if self.path == "/tokenize" else (200, encode_reply(len(prompt)))))

        def log_message(self, *_) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


def client(url: str, layer: str, file: str) -> None:
    lens, prompts = VLLMLensClient(url), json.load(open(file))

    def read(ids: list[int]) -> None:
        assert lens.generate(ids, max_tokens=1, capture_layers=[int(layer)]).activations["residual_stream"].shape[1] == len(ids)

    read(prompts[0][:4])
    began = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(read, prompts))
    print(time.perf_counter() - began)


{"replay": replay, "client": client}[sys.argv[1]](*sys.argv[2:])
