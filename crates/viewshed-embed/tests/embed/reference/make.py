"""Writes reference.jsonl: what sentence-transformers makes of some texts with the pinned model.

pip install sentence-transformers; python make.py [MODEL_FOLDER]
"""

import base64
import json
import sys
import unicodedata
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer

MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"
MAX_TOKENS = 2048

LEAVE = "Nhân viên chính thức được nghỉ phép mười hai ngày mỗi năm, và hưởng nguyên lương."
TRAVEL = (
    "Book trains through the travel desk at least five days ahead. A hotel may cost up to €140 a "
    "night, breakfast included. Keep every receipt: claims without one are paid only below €10. "
    "If you drive, note the kilometres and the reason for the trip, and we'll repay fuel and tolls. "
)
KITCHEN = (
    "The kitchen on the third floor is cleaned on Fridays, when anything unlabelled is thrown out. "
    "Guests sign in at reception and wear a badge. Dogs are welcome, except in the laboratory. "
)

# A name, a text, and how many times it is repeated.
CASES = [
    ("empty", "", 1),
    ("blank", " \n\t ", 1),
    ("question", "How many days of leave do I get a year?", 1),
    ("Vietnamese", LEAVE, 1),
    ("decomposed Vietnamese", unicodedata.normalize("NFD", LEAVE), 1),
    ("Vietnamese without accents", "nghi phep bao nhieu ngay mot nam", 1),
    ("Chinese", "正式员工每年享有十二天带薪年假，未休完的假期可以顺延到次年三月底。", 1),
    ("Japanese", "出張の領収書は、帰社してから十日以内に経理部へ提出してください。", 1),
    ("Arabic", "يحق للموظف اثنا عشر يومًا من الإجازة المدفوعة كل سنة.", 1),
    ("Thai", "พนักงานมีสิทธิลาพักร้อนปีละสิบสองวันโดยได้รับค่าจ้างเต็มจำนวน", 1),
    ("Russian and German", "Отпуск — 12 дней. Überstundenausgleichsregelung: GRÖSSE groß!", 1),
    ("table", "Item | Qty | Price\r\nXR-200 | 12,500 | $1.07\n\n\nWi-Fi |  | 00742", 1),
    ("spaces", "  a   b\u00a0\u00a0c \t1  \n  I'VE they'Re\u3000\u3000x //\n/  ", 1),
    ("unusual bytes", "a\x00b \x07\x1b 👩🏽‍💻 \U000e0041 \U0010fffd", 1),
    ("one long word", "aab", 90),
    ("as long as the local window", TRAVEL, 1),
    ("just past the local window", TRAVEL + "Ask first.", 1),
    ("several local windows", TRAVEL + KITCHEN + LEAVE, 2),
    ("past the limit", TRAVEL + KITCHEN, 22),
]


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else MODEL
    model = SentenceTransformer(
        name, revision=REVISION, device="cpu", model_kwargs={"dtype": torch.float32}
    )
    model.max_seq_length = MAX_TOKENS
    with Path(__file__).with_name("reference.jsonl").open("w", encoding="utf-8") as file:
        for case, text, times in CASES:
            composed = unicodedata.normalize("NFC", text * times)
            tokens = model.tokenizer(composed, truncation=True, max_length=MAX_TOKENS).input_ids
            vector = (model.encode(composed) * 32767).round().astype("<i2")
            record = {
                "name": case,
                "text": text,
                "times": times,
                "token_count": len(tokens),
                "last_tokens": tokens[-64:],
                "vector": base64.b64encode(vector.tobytes()).decode(),
            }
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)


main()
