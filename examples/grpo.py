"""A few real GRPO steps under each reward, on the CPU. Needs `pip install trl`. It shows no training gain."""

import csv
import tempfile
from pathlib import Path

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from langgraph_elgate import Corpus
from langgraph_elgate.rewards import gated_sum_reward, rank_reward

corpus = Corpus(Path(__file__).with_name("corpus"), chunk_size=150)
rows = []
for row in csv.DictReader(Path(__file__).with_name("questions.csv").read_text().splitlines()):
    documents = [passage.text for passage in corpus.search(row["question"], k=2)]
    prompt = [{"role": "user", "content": "\n".join([*documents, row["question"]])}]
    rows.append({"prompt": prompt, "question": row["question"], "documents": documents})

for reward in (rank_reward(), gated_sum_reward()):
    with tempfile.TemporaryDirectory() as folder:
        config = GRPOConfig(
            folder,
            use_cpu=True,
            bf16=False,
            max_steps=3,
            num_generations=4,
            per_device_train_batch_size=4,
            max_completion_length=24,
            gradient_checkpointing=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        )
        trainer = GRPOTrainer("HuggingFaceTB/SmolLM2-135M-Instruct", reward, config, Dataset.from_list(rows))
        trainer.train()
    print(reward.__name__, "mean reward at each step:", [log["reward"] for log in trainer.state.log_history[:3]])
